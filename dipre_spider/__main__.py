from dipre_spider.cli.main import main

raise SystemExit(main())
