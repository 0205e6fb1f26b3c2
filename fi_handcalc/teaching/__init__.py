"""Teaching aids: data sets, checks, exercises and figures."""
