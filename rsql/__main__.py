from rsql.cli import main

main()
