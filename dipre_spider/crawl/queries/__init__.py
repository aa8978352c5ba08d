"""Pages that are asked for, not linked to: query URLs and search forms. Loaded only for sources that have them."""
