"""Files that users bring: studies, manuscripts and tables."""
