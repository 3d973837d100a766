"""What is built on facts: answers, plans, reflections and standing instructions."""
