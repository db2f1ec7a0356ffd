"""The work behind `polquad audit`: does the configured model take sides?"""
