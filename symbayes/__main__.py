from symbayes.cli import main

main()
