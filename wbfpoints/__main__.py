from wbfpoints.cli import main

main()
