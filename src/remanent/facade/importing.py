from remanent.facade.base import Base


class Importing(Base):
    pass
