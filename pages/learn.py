from regress.ui.labs import frame

frame.show()
