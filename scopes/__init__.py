"""Where programs are: scope folders, manifests and the catalog."""
