"""Our rewrites beside the paper's, under the same graders."""
