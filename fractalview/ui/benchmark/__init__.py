"""Times the real window: python -m fractalview.ui.benchmark --help"""
