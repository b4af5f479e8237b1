from lifecodec.engines.cells cimport CellList
from lifecodec.engines.cycle cimport Cycle, Workspace
from lifecodec.engines.engine cimport Engine
from lifecodec.engines.layered_encoder cimport LayeredEncoder
from lifecodec.shapes.transforms cimport transform_x, transform_y
