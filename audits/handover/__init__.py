"""Handing a sealed report over: its export, who may fetch it, and who did."""
