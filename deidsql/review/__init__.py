"""Looking at models and tables: previews, unit tests, exports and decryption."""
