from topictree.cli import main

main(prog_name="topictree")
