from dsh_loadout.cli.main import main

main()
