from lifecodec.engines.cells cimport CellList
from lifecodec.engines.cycle cimport Cycle
from lifecodec.engines.engine cimport Engine
from lifecodec.engines.universe cimport Universe
from lifecodec.shapes.runs cimport Runs
