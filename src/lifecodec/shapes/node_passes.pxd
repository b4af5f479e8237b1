from lifecodec.shapes.nodes cimport NodeTable
