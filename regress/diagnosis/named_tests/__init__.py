"""The textbook tests, as R's stats, lmtest and car compute them. A weighted fit is tested as √w·y on √w·X."""
