"""The simulations behind the Learn page. `catalogue.LABS` lists them; `lab.py` says what one is made of."""
