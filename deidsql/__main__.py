from deidsql.cli.main import main

main()
