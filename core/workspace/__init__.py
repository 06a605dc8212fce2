"""The state behind each tab of the window, without Qt. Widgets show it, and call its methods.

The window must open at once, so these modules import NumPy, Pillow and the layers below only where they need them.
"""
