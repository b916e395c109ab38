"""The messages of the API under one name. proto/generate.py writes the other files here."""

from topictree.v1 import service_pb2 as _service
from topictree.v1.collections_pb2 import *
from topictree.v1.documents_pb2 import *
from topictree.v1.edits_pb2 import *
from topictree.v1.explaining_pb2 import *
from topictree.v1.measures_pb2 import *
from topictree.v1.rebuilding_pb2 import *
from topictree.v1.reports_pb2 import *
from topictree.v1.routing_pb2 import *
from topictree.v1.search_pb2 import *
from topictree.v1.snapshots_pb2 import *
from topictree.v1.steering_pb2 import *
from topictree.v1.suggestions_pb2 import *
from topictree.v1.topics_pb2 import *

SERVICE = _service.DESCRIPTOR.services_by_name["TopicTreeService"]
