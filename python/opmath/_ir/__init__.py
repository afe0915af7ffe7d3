"""Writes the dialect as text: functions, values, dynamic sizes and layouts."""
