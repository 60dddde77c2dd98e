"""Master points for the card game Wizard. It shares no players and no points with bridge."""
