"""Which texts match a query?"""
