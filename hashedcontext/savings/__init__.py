"""What each mode would have saved on recorded conversations."""
