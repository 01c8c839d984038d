from .code import python_lines as python_lines
from .draws import write_draws as write_draws
from .report import write_report as write_report
from .results import write_edges as write_edges
from .results import write_nodes as write_nodes
from .tables import write_cascades as write_cascades
from .tables import write_table as write_table
from .targets import check_target as check_target
