from rsql.cli.app import main

main()
