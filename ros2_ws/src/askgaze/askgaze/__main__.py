from askgaze.cli import main

main()
