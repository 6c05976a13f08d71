from regress.ui.classroom import student

student.show()
