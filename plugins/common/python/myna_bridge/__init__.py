"""What worker.py is made of. It needs Python 3.9 and NumPy; for environments, Gymnasium too."""
