"""Everything between the network and the pages: settings, guards, sign-in and start-up."""
