from lifecodec.engines.tracker cimport InteractionTracker
from lifecodec.life.separation.cluster cimport Cluster
from lifecodec.shapes.islands cimport Islands
