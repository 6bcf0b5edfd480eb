"""The compliance officer's site. Each area lists its own routes, and `urls` lists the areas."""
