from assay_site.cli import main

main()
