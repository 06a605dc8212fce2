"""The state of the Convert tab. `workspace.ConvertWorkspace` holds the parts."""
