"""From a graph to a scene of plain data: flow, nesting, outline, arrangement. Pictures are made of scenes."""
