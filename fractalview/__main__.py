from fractalview.cli import main

main(prog_name="fractalview")
