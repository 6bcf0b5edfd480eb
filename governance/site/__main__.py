from governance.site.command import main

raise SystemExit(main())
