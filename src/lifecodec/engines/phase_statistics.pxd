from lifecodec.engines.cells cimport CellList
from lifecodec.engines.engine cimport Engine
from lifecodec.engines.replay cimport Replay
from lifecodec.engines.tile_map cimport TileMap
