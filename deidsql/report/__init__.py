"""`gather` turns a warehouse into records that hold no value, and `render` turns those into a page."""
