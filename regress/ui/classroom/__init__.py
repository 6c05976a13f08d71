"""Presenting to a class: guesses before answers, and votes from the students' phones."""
