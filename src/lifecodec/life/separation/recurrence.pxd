from lifecodec.engines.cells cimport CellList
from lifecodec.engines.engine cimport Engine
