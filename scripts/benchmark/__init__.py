"""Times halfpix against its peers. Start it with scripts/bench, which installs them."""
