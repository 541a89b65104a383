from gentask.cli.main import main

main()
