"""The checks behind `polquad doctor`. None changes or downloads anything."""
