from chuisou.cli import main

main()
