"""The distance guide: growth under predicted distances, restraints, or a shape to follow."""
