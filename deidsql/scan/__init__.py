"""Samples unknown tables, says what each column holds, and drafts sources and models for them."""
