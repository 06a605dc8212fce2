"""The state of the Viewer tab. `workspace.ViewerWorkspace` holds the parts."""
