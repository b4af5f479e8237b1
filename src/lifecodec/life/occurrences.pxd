from lifecodec.engines.engine cimport Engine
from lifecodec.engines.universe cimport Universe
from lifecodec.shapes.islands cimport Islands
from lifecodec.shapes.runs cimport Runs
