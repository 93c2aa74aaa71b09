class UserError(Exception):
    """A failure the user can mend. Its message names the cause and the fix, and is shown without a traceback."""
