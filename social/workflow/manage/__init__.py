"""What staff do to the desk itself: settings, connections and pauses."""
