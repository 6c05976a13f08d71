"""The Streamlit pieces: state, shared widgets, and each page's parts."""
